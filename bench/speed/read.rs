//! The least that a scan of a pool can cost: every byte is loaded, and next to nothing is done with it.
//!
//! `limits.py` compiles this for the processor at hand, and calls it from a thread for each core.

const LINE: usize = 16;

/// Folds `length` words by exclusive or, walking `streams` equal parts side by side.
///
/// A core has more loads in flight over several streams than over one; which number is best depends on the processor.
///
/// # Safety
///
/// `start` must point to `length` readable words, and `streams` must not be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn read_all(start: *const u32, length: usize, streams: usize) -> u32 {
    let words = unsafe { std::slice::from_raw_parts(start, length) };
    let (lines, _) = words.as_chunks::<LINE>();
    let each = lines.len() / streams;
    let mut folded = [0; LINE];
    for at in 0..each {
        for stream in 0..streams {
            let line = &lines[stream * each + at];
            folded = std::array::from_fn(|lane| folded[lane] ^ line[lane]);
        }
    }
    folded.iter().chain(&words[streams * each * LINE..]).fold(0, |all, word| all ^ word)
}
