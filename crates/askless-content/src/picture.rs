//! Images, from files or from the cells of a table.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgb, RgbImage};

/// The largest file that is taken for an image. The decoder has a limit of its own, 512 MiB unpacked.
const FILE_BYTES: u64 = 256 << 20;
/// The most pixels in an image. The largest camera sensors have as many.
const PIXELS: u64 = 160_000_000;
/// The longer side of an image that is made for a browser.
const SHOWN: u32 = 1600;

/// Formats that are read, then others that a folder of photographs may hold, which are listed as unreadable.
const EXTENSIONS: [&str; 14] =
    ["jpg", "jpeg", "jfif", "png", "gif", "webp", "bmp", "tif", "tiff", "heic", "heif", "avif", "jxl", "dng"];

/// Whether a file's name says that it is an image.
pub fn is_image_name(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, end)| EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known)))
}

/// A square image in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pixels {
    /// The width and the height.
    pub side: u32,
    /// Red, green and blue for each pixel, row after row.
    pub values: Vec<[u8; 3]>,
}

/// Where an image is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Image {
    /// In a JPEG, PNG, GIF, WebP, BMP or TIFF file.
    File(PathBuf),
    /// In memory.
    Pixels(Pixels),
}

/// Why an image could not be read.
type Read<T> = Result<T, String>;

impl Image {
    /// A media type and bytes that any browser can show, or else why the image cannot be read.
    pub fn for_browser(&self) -> Read<(&'static str, Vec<u8>)> {
        if let Self::File(path) = self {
            let bytes = contents(path)?;
            if let Ok(
                format @ (ImageFormat::Jpeg | ImageFormat::Png | ImageFormat::Gif | ImageFormat::WebP),
            ) = image::guess_format(&bytes)
            {
                return Ok((format.to_mime_type(), bytes));
            }
        }
        let mut image = DynamicImage::from(self.decode()?);
        if image.width().max(image.height()) > SHOWN {
            image = image.thumbnail(SHOWN, SHOWN);
        }
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png).map_err(|error| error.to_string())?;
        Ok((ImageFormat::Png.to_mime_type(), png.into_inner()))
    }

    /// Bytes that two images share only if they are the same.
    pub(crate) fn bytes(&self) -> Read<Vec<u8>> {
        match self {
            Self::File(path) => contents(path),
            Self::Pixels(pixels) => Ok(pixels.values.concat()),
        }
    }

    /// The image upright, with anything transparent laid on white.
    pub(crate) fn decode(&self) -> Read<RgbImage> {
        match self {
            Self::File(path) => upright(&contents(path)?).map(opaque),
            Self::Pixels(Pixels { side, values }) => {
                RgbImage::from_raw(*side, *side, values.concat()).ok_or("it has too few pixels".into())
            }
        }
        .and_then(|image| if image.is_empty() { Err("it has no pixels".into()) } else { Ok(image) })
    }
}

/// An image at another size, by bicubic filtering.
pub(crate) fn resized(image: &RgbImage, width: u32, height: u32) -> RgbImage {
    // Plain averaging brings a large photograph near the size for a fraction of the cost.
    if image.width() > 4 * width && image.height() > 4 * height {
        return resized(&imageops::thumbnail(image, 2 * width, 2 * height), width, height);
    }
    imageops::resize(image, width, height, FilterType::CatmullRom)
}

fn contents(path: &Path) -> Read<Vec<u8>> {
    match std::fs::metadata(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err("there is no such file".into()),
        Ok(about) if !about.is_file() => Err("it is not a file".into()),
        Ok(about) if about.len() > FILE_BYTES => Err(format!("it is over {} MiB", FILE_BYTES >> 20)),
        _ => std::fs::read(path).map_err(|error| error.to_string()),
    }
}

/// The size is known from the header, before any pixel is unpacked.
fn upright(bytes: &[u8]) -> Read<DynamicImage> {
    let cause = |error| match error {
        image::ImageError::Unsupported(_) => "it is not JPEG, PNG, GIF, WebP, BMP or TIFF".into(),
        other => other.to_string(),
    };
    let reader =
        ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    let mut decoder = reader.into_decoder().map_err(cause)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > PIXELS {
        return Err(format!(
            "it has {width} x {height} pixels, more than the limit of {} million",
            PIXELS / 1_000_000
        ));
    }
    image::Limits::default().reserve(decoder.total_bytes()).map_err(cause)?;
    let orientation = decoder.orientation();
    let mut image = DynamicImage::from_decoder(decoder).map_err(cause)?;
    if let Ok(orientation) = orientation {
        image.apply_orientation(orientation);
    }
    Ok(image)
}

fn opaque(image: DynamicImage) -> RgbImage {
    let (width, height, colour) = (image.width(), image.height(), image.color());
    if colour.has_alpha() {
        let image = image.into_rgba8();
        RgbImage::from_fn(width, height, |x, y| {
            let [red, green, blue, alpha] = image[(x, y)].0.map(u32::from);
            Rgb([red, green, blue].map(|value| (255 - (255 - value) * alpha / 255) as u8))
        })
    } else if colour.bytes_per_pixel() > colour.channel_count() {
        // A microscope's camera fills 10 or 12 of the 16 bits, which would look black.
        let image = image.into_rgb16();
        let brightest = image.iter().map(|&value| u32::from(value)).max().unwrap_or(0).max(1);
        RgbImage::from_fn(width, height, |x, y| {
            Rgb(image[(x, y)].0.map(|value| (u32::from(value) * 255 / brightest) as u8))
        })
    } else {
        image.into_rgb8()
    }
}
