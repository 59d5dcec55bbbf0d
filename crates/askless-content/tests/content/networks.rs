//! The expected coordinates are every 64th of the unit vectors that Hugging Face's `transformers` gives on PyTorch.

use askless_content::{Embedder, Image, Medium, Pixels, thumbnails};
use askless_core::Interrupt;
use image::{Rgb, RgbImage, Rgba, RgbaImage};

#[track_caller]
fn assert_near(vector: &[f32], expected: [f32; 6]) {
    let found: Vec<_> = vector.iter().step_by(64).collect();
    assert!(
        found.iter().zip(expected).all(|(found, expected)| (*found - expected).abs() < 2e-5),
        "{found:?}"
    );
}

#[test]
fn texts_agree_with_the_reference_whatever_their_neighbours_and_threads() {
    let (embedder, going) = (Embedder::default_for(Medium::Text).without_cache(), Interrupt::default());
    let long = "the wren sang and ".repeat(100);
    let texts = ["A grey heron stood in the shallows.", "Köln, 東京 & naïve café: 12,50 €!", &long, " "];
    let vectors = embedder.texts(&texts, &going).unwrap().vectors;
    assert_near(vectors.row(0), [-0.00863, -0.03333, 0.02103, 0.08383, -0.02419, -0.014]);
    assert_near(vectors.row(1), [0.08692, 0.00151, -0.06479, 0.01336, 0.01618, -0.00019]);
    assert_near(vectors.row(2), [-0.07473, 0.02914, -0.0217, 0.07985, -0.02816, 0.01657]);
    assert_eq!(vectors.row(3), [0.0; 384]);

    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let again = one_thread.install(|| embedder.texts(&[texts[1], "x", texts[1]], &going)).unwrap().vectors;
    assert_eq!([again.row(0), again.row(2)], [vectors.row(1); 2]);

    going.raise();
    assert!(embedder.texts(&texts, &going).is_err());
}

fn pattern(width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| {
        Rgb([x * y, x + 2 * y, (x / 20 + y / 20) % 2 * 255].map(|value| value as u8))
    })
}

#[test]
fn images_of_any_shape_agree_with_the_reference() {
    let folder = tempfile::tempdir().unwrap();
    let path = |row: usize| folder.path().join(format!("{row}.png"));
    pattern(224, 224).save(path(0)).unwrap();
    pattern(448, 112).save(path(1)).unwrap();
    std::fs::write(path(2), &std::fs::read(path(0)).unwrap()[..300]).unwrap();
    let embedder = Embedder::default_for(Medium::Images).without_cache();
    let embedded =
        embedder.images(5, |row| (row < 4).then(|| Image::File(path(row))), &Interrupt::default()).unwrap();
    assert_near(embedded.vectors.row(0), [-0.04498, -0.02512, 0.00263, 0.04377, -0.01219, 0.01069]);
    assert_near(embedded.vectors.row(1), [-0.04637, -0.02597, 0.00062, 0.05412, -0.02204, -0.01026]);
    assert_eq!(embedded.unreadable.iter().map(|cell| cell.row).collect::<Vec<_>>(), [2, 3]);
    assert_eq!(embedded.vectors.values()[2 * 384..], [0.0; 3 * 384]);
}

#[test]
fn every_format_and_depth_gives_the_same_picture() {
    let folder = tempfile::tempdir().unwrap();
    let is_dark = |x: u32, y: u32| x < 8 && y < 20;
    let plain = RgbImage::from_fn(32, 32, |x, y| Rgb([if is_dark(x, y) { 0 } else { 255 }; 3]));
    let clear = RgbaImage::from_fn(32, 32, |x, y| Rgba([0, 0, 0, if is_dark(x, y) { 255 } else { 0 }]));
    let deep =
        image::ImageBuffer::from_fn(32, 32, |x, y| image::Luma([if is_dark(x, y) { 0 } else { 4095_u16 }]));
    let files =
        ["a.bmp", "a.tiff", "a.webp", "a.gif", "clear.png", "deep.png"].map(|name| folder.path().join(name));
    files[..4].iter().for_each(|file| plain.save(file).unwrap());
    clear.save(&files[4]).and(deep.save(&files[5])).unwrap();
    let pixels = Image::Pixels(Pixels { side: 32, values: plain.pixels().map(|pixel| pixel.0).collect() });

    let image = |row: usize| Some(files.get(row).cloned().map_or_else(|| pixels.clone(), Image::File));
    let vectors = thumbnails(7, image, &Interrupt::default()).unwrap().vectors;
    assert!(vectors.row(6)[0] < 0.0 && (0..6).all(|row| vectors.row(row) == vectors.row(6)));
    let (media_type, bytes) = image(1).unwrap().for_browser().unwrap();
    assert_eq!((media_type, image::load_from_memory(&bytes).unwrap().into_rgb8()), ("image/png", plain));
}

#[test]
fn a_model_that_cannot_be_run_is_named_with_the_reason() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().to_str().unwrap();
    let problem = |model| {
        let embedder = Embedder::named(model, &Interrupt::default());
        embedder
            .and_then(|embedder| embedder.without_cache().texts(&["a"], &Interrupt::default()))
            .err()
            .unwrap()
            .to_string()
    };
    assert!(problem("../absent").contains("neither a folder nor a name"));
    assert!(problem(model).contains("config.json"));
    std::fs::write(folder.path().join("model.safetensors"), "cut short").unwrap();
    let bert = r#"{"model_type": "bert", "hidden_act": "gelu", "hidden_size": 8, "num_attention_heads": 2}"#;
    for (config, words) in [(r#"{"model_type": "t5"}"#, "its type is \"t5\""), (bert, "model.safetensors")] {
        std::fs::write(folder.path().join("config.json"), config).unwrap();
        assert!(problem(model).contains(words), "{}", problem(model));
    }
}
