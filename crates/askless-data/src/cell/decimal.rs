//! Plain decimals such as `-12.345`, read sixteen bytes at a time with no branch that depends on their length.
//!
//! Digits that fit in 53 bits, divided by a power of ten that is itself exact, round just as the standard
//! library's parser does (Clinger 1990).

const ONES: u128 = u128::MAX / 255;

/// For a point at each of the sixteen bytes, and for none, the power of ten that it divides by.
const POWERS: [f64; 17] =
    [1e15, 1e14, 1e13, 1e12, 1e11, 1e10, 1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1e0, 1e0];

/// The bytes from each position on. Looking these up is quicker than shifting so wide a number.
const FROM: [u128; 18] = {
    let (mut masks, mut position) = ([0; 18], 0);
    while position < 16 {
        masks[position] = u128::MAX << (8 * position);
        position += 1;
    }
    // With no point, all the digits count as coming after it.
    masks[17] = u128::MAX;
    masks
};

/// The value of the last `length` bytes, if they are a short plain decimal with sixteen bytes up to their end.
#[inline(always)]
pub(crate) fn ending(bytes: &[u8], length: usize) -> Option<f64> {
    let window: &[u8; 16] = bytes.last_chunk()?;
    let start = 16_usize.checked_sub(length)?;
    let is_negative = *window.get(start)? == b'-';
    let first = start + usize::from(is_negative);
    // A byte for each digit's value, with the last highest. Among these, only a point has bit 4 set.
    let cell = (u128::from_le_bytes(*window) ^ (ONES * 0x30)) & FROM[first];
    let point = (cell & (ONES * 0x10)).trailing_zeros() as usize / 8;
    let after = FROM[point + 1];
    let digits = (cell << 8) & !after | cell & after;
    let is_plain = (window.get(point).is_none_or(|&byte| byte == b'.'))
        & (first + usize::from(point < 16) < 16)
        & ((digits | digits.wrapping_add(ONES * 0x76)) & (ONES * 0x80) == 0);
    if !is_plain {
        return None;
    }
    let whole = eight_digits(digits as u64) * 100_000_000 + eight_digits((digits >> 64) as u64);
    let value = whole as i64 as f64 / POWERS[point];
    (whole <= 1 << 53).then_some(f64::from_bits(value.to_bits() | u64::from(is_negative) << 63))
}

/// Joins neighbouring digits into pairs, and those into one number.
#[inline(always)]
fn eight_digits(digits: u64) -> u64 {
    const PAIRS: u64 = 0x0000_00ff_0000_00ff;
    let pairs = digits * 10 + (digits >> 8);
    let odd = (pairs & PAIRS).wrapping_mul(100 + (1_000_000 << 32));
    odd.wrapping_add((pairs >> 16 & PAIRS).wrapping_mul(1 + (10_000 << 32))) >> 32
}
