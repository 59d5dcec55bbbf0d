//! Bytes as text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::delimited::line_ends;
use crate::{Error, Place, Result};

/// Decodes, piece by piece, UTF-8, UTF-16 with its byte-order mark, or, with a note, a Windows code page.
pub(super) struct Decoder {
    source: String,
    decoder: encoding_rs::Decoder,
    /// A piece that is more than ASCII has shown the encoding.
    is_settled: bool,
    /// The lines that have ended so far.
    lines: usize,
    pub note: Option<String>,
}

impl Decoder {
    pub fn new(source: &str) -> Self {
        let decoder = encoding_rs::UTF_8.new_decoder();
        Self { source: source.to_owned(), decoder, is_settled: false, lines: 0, note: None }
    }

    /// Adds the next bytes to `text`.
    pub fn append(&mut self, bytes: &[u8], is_last: bool, text: &mut String) -> Result<()> {
        let start = text.len();
        let is_malformed = self.decode(bytes, is_last, text);
        let new = &text[start..];
        let first_line = new.bytes().take(256).take_while(|&byte| byte != b'\n' && self.lines == 0);
        if let Some(position) = first_line.into_iter().position(|byte| byte == 0) {
            return Err(self.refusal(&new[..position]));
        }
        if let Some(position) = (is_malformed && self.note.is_none()).then(|| new.find('\u{fffd}')).flatten()
        {
            // A file that is mostly right as UTF-8 is damaged, or two files joined, and no code page would mend it.
            let foreign = new.chars().filter(|character| !character.is_ascii()).count();
            let is_marked = encoding_rs::Encoding::for_bom(bytes).is_some();
            if self.is_settled || is_marked || 3 * new.matches('\u{fffd}').count() < foreign {
                return Err(self.refusal(&new[..position]));
            }
            self.take_code_page(bytes);
            text.truncate(start);
            self.decode(bytes, is_last, text);
        }
        self.is_settled = self.is_settled || !bytes.is_ascii();
        // A line's end may be split between two pieces.
        let is_split = text[..start].ends_with('\r') && text[start..].starts_with('\n');
        self.lines += line_ends(&text.as_bytes()[start..]).count() - usize::from(is_split);
        Ok(())
    }

    /// Says whether any bytes were malformed.
    fn decode(&mut self, mut bytes: &[u8], is_last: bool, text: &mut String) -> bool {
        let mut is_malformed = false;
        loop {
            text.reserve_exact(bytes.len() + 1024);
            let (outcome, read, had_errors) = self.decoder.decode_to_string(bytes, text, is_last);
            (bytes, is_malformed) = (&bytes[read..], is_malformed || had_errors);
            if outcome == encoding_rs::CoderResult::InputEmpty {
                return is_malformed;
            }
        }
    }

    fn take_code_page(&mut self, bytes: &[u8]) {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()).take(1000) {
            detector.feed(line, false);
        }
        let encoding = detector.guess(None, Utf8Detection::Deny);
        self.decoder = encoding.new_decoder_without_bom_handling();
        let (source, name) = (&self.source, encoding.name());
        self.note =
            Some(format!("{source}: read as {name}; if letters come out wrong, save it as \"CSV UTF-8\""));
    }

    fn refusal(&self, before: &str) -> Error {
        let line = 1 + self.lines + line_ends(before.as_bytes()).count();
        Error::NotText { place: Place::Line(self.source.clone(), line) }
    }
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
