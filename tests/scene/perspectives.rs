//! Perspectives and exclusion masks as text.

use lucerna::scene::{ExclusionMask, Perspective, SceneError};

/// The perspectives whose draw bits the text sets, then those whose shadow bits it sets.
fn bits(text: &str) -> [String; 2] {
    let mask: ExclusionMask = text.parse().unwrap();
    [Perspective::draw_bit, Perspective::shadow_bit].map(|bit| {
        let set = Perspective::all().filter(|&perspective| mask.intersects(bit(perspective)));
        set.map(|perspective| perspective.to_string()).collect::<Vec<_>>().join(" ")
    })
}

#[test]
fn a_part_left_out_means_all_of_them() {
    assert_eq!(bits("direct.primary"), ["direct.primary", ""]);
    assert_eq!(bits("reflection"), ["direct.reflection portal.reflection widget.reflection", ""]);
    assert_eq!(bits("widget.shadow"), ["", "widget.primary widget.reflection widget.refraction"]);
    assert_eq!(bits("widget.reflection.shadow"), ["", "widget.reflection"]);
    assert_eq!(bits("illuminance_space"), ["illuminance_space", ""]);
    assert_eq!(bits("illuminance_space.shadow"), ["", "illuminance_space"]);
    assert_eq!(bits("shadow")[1].split(' ').count(), 10);
}

#[test]
fn each_perspective_has_its_own_name_and_bits() {
    for perspective in Perspective::all() {
        let name = perspective.to_string();
        assert_eq!(name.parse(), Ok(perspective));
        assert_eq!([bits(&name), bits(&format!("{name}.shadow"))], [[&name, ""], ["", &name]]);
    }
}

#[test]
fn other_text_is_refused_by_name() {
    for text in
        ["", ".", "direct.", "mirror", "primary.direct", "direct.portal", "illuminance_space.primary", "shadow.shadow"]
    {
        assert_eq!(text.parse::<ExclusionMask>(), Err(SceneError::UnknownPerspective(text.into())));
    }
    assert!("direct.shadow".parse::<Perspective>().is_err());
}
