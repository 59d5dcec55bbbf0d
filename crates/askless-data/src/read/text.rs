//! Bytes as text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::delimited::line_ends;
use crate::{Error, Place, Result};

/// The text of a file in UTF-8, in UTF-16 with its byte-order mark, or, with a note, in a Windows code page.
pub(super) fn decode<'a>(source: &str, bytes: &'a [u8]) -> Result<(Cow<'a, str>, Option<String>)> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let refuse = |position: usize| {
        let line = 1 + line_ends(&text.as_bytes()[..position]).count();
        Err(Error::NotText { place: Place::Line(source.to_owned(), line) })
    };
    if let Some(position) =
        text.bytes().take(256).take_while(|&byte| byte != b'\n').position(|byte| byte == 0)
    {
        return refuse(position);
    }
    let Some(position) = is_malformed.then(|| text.find('\u{fffd}')).flatten() else {
        return Ok((text, None));
    };
    // A file that is mostly right as UTF-8 is damaged, or two files joined, and no code page would mend it.
    let foreign = text.chars().filter(|character| !character.is_ascii()).count();
    if encoding_rs::Encoding::for_bom(bytes).is_some() || 3 * text.matches('\u{fffd}').count() < foreign {
        return refuse(position);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()).take(1000) {
        detector.feed(line, false);
    }
    let (text, encoding, _) = detector.guess(None, Utf8Detection::Deny).decode(bytes);
    let name = encoding.name();
    Ok((text, Some(format!("{source}: read as {name}; if letters come out wrong, save it as \"CSV UTF-8\""))))
}

/// Each line that is not blank, with its number, whichever way lines end.
pub(super) fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    let lines = line_ends(text.as_bytes())
        .chain([text.len()])
        .map(move |end| &text[std::mem::replace(&mut start, end)..end]);
    (1..)
        .zip(lines.map(|line| line.trim_start_matches('\u{feff}').trim()))
        .filter(|(_, line)| !line.is_empty())
}
