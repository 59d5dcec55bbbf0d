//! Plain decimals such as `-12.345`, read sixteen bytes at a time with no branch that depends on their length.
//!
//! Digits that fit in 53 bits, divided by a power of ten that is itself exact, round just as the standard
//! library's parser does (Clinger 1990).

const ONES: u128 = u128::MAX / 255;
const POWERS: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// The value of the last `length` bytes, if they are a short plain decimal with sixteen bytes up to their end.
#[inline]
pub(crate) fn ending(bytes: &[u8], length: usize) -> Option<f64> {
    let window: &[u8; 16] = bytes.last_chunk()?;
    let is_negative = *window.get(16_usize.checked_sub(length)?)? == b'-';
    let unsigned = length - usize::from(is_negative);
    // A byte for each digit's value, with the last highest. Among these, only a point has bit 4 set.
    let cell = (u128::from_le_bytes(*window) ^ (ONES * 0x30))
        & !(u128::MAX.checked_shr(8 * unsigned as u32)).unwrap_or(0);
    let (digits, decimals) = match (cell & (ONES * 0x10)).trailing_zeros() as usize / 8 {
        16 if unsigned > 0 => (cell, 0),
        point if unsigned > 1 && window[point] == b'.' => {
            let before = (1 << (8 * point)) - 1;
            ((cell & before) << 8 | cell & (!before << 8), 15 - point)
        }
        _ => return None,
    };
    if (digits | digits.wrapping_add(ONES * 0x76)) & (ONES * 0x80) != 0 {
        return None;
    }
    let whole = eight_digits(digits as u64) * 100_000_000 + eight_digits((digits >> 64) as u64);
    let value = whole as i64 as f64 / POWERS[decimals];
    (whole <= 1 << 53).then_some(f64::from_bits(value.to_bits() | u64::from(is_negative) << 63))
}

/// Joins neighbouring digits into pairs, fours and eights.
#[inline]
fn eight_digits(digits: u64) -> u64 {
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff
}
