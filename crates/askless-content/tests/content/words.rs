use askless_content::Vocabulary;

fn cosine(words: &askless_core::Sparse, first: usize, second: usize) -> f32 {
    let ((ours, weights), (theirs, others)) = (words.row(first), words.row(second));
    ours.iter()
        .zip(weights)
        .filter_map(|(key, weight)| Some(weight * others[theirs.binary_search(key).ok()?]))
        .sum()
}

#[test]
fn weights_are_sublinear_tf_idf() {
    let (_, words) = Vocabulary::fit(&["wren wren sings", "owl sings", "owl", ""]).unwrap();
    let rarity = |texts: f32| (1.0 + (5.0 / (1.0 + texts)).ln()).sqrt();
    let (wren, shared) = ((1.0 + 2_f32.ln()) * rarity(1.0), rarity(2.0));
    assert!((cosine(&words, 0, 1) - shared / wren.hypot(shared) / 2_f32.sqrt()).abs() < 1e-6);
    assert!((cosine(&words, 0, 0) - 1.0).abs() < 1e-6 && words.row(3).0.is_empty());
}

#[test]
fn case_accents_as_typed_and_long_numbers_do_not_matter_but_order_does() {
    let (vocabulary, _) = Vocabulary::fit(&["Café call 0871234", "café call", "東京の鳥"]).unwrap();
    let words =
        vocabulary.encode(&["CAFE\u{301}, call 0909999", "café call 0871234", "call café 0871234"]).unwrap();
    assert!((cosine(&words, 0, 1) - 1.0).abs() < 1e-6 && cosine(&words, 1, 2) < 0.95);
    assert_eq!(
        vocabulary.terms("京都の鳥").iter().map(|term| term.span.clone()).collect::<Vec<_>>(),
        [0..3, 6..9, 9..12]
    );
}

#[test]
fn the_pool_encodes_as_it_was_fitted_and_terms_name_its_columns() {
    let texts: Vec<_> = (0..300).map(|row| format!("bird {} of flock {}", row % 7, row % 50)).collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let (vocabulary, words) = Vocabulary::fit(&texts).unwrap();
    let again = vocabulary.encode(&texts[290..]).unwrap();
    assert_eq!(again.row(9), words.row(299));
    let mut features: Vec<_> = vocabulary.terms(texts[299]).iter().map(|term| term.feature as u32).collect();
    features.sort_unstable();
    assert_eq!(features, words.row(299).0);
}
