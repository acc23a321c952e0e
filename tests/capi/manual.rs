//! The manual's promise of a short start. Its examples are compiled as doc tests, and by `.ci/hosts`.

#[test]
fn the_smallest_use_has_at_most_30_lines() {
    let first = include_str!("../../docs/embedding.md").split("```").nth(1).unwrap();
    assert!(first.contains("Renderer::new") && first.contains("frame.output"));
    assert!(first.lines().skip(1).count() <= 30);
}
