//! The commands between `[[` and `]]`. Their meanings are those of the help that comes with Golly's LifeViewer.

use super::*;
use crate::format::viewer::{Label, Script};

fn script(comments: &str) -> Script {
    Script::of(&parse(&format!("{comments}\nx = 1, y = 1\no!")).info)
}

#[test]
fn commands_are_read_from_every_section_and_from_nowhere_else() {
    let found = script(
        "#C ZOOM 3 [[ X -2.5 Y 1/2\n#C Z -4 ]] STOP 9 [[Glider]]\n#C [[ AUTOSTART GPS 8 STEP 3 LOOP 100 GRID ]]",
    );
    let expected = Script {
        zoom: Some(0.25),
        offset: [-2.5, 0.5],
        starts: true,
        steps_a_second: Some(8.0),
        step: Some(3),
        loop_at: Some(100),
        grid_lines: Some(true),
        ..Script::default()
    };
    assert_eq!(found, expected);
    let tracked = script("#C [[ TRACKLOOP 4 1/4 -1/4 THEME Inverse ]]");
    assert_eq!((tracked.loop_at, tracked.track, tracked.theme), (Some(4), Some([0.25, -0.25]), Some("INVERSE".into())));
}

#[test]
fn a_label_keeps_its_text_and_takes_what_was_set_before_it() {
    let found = script("#C [[ LABELSIZE 12 LABELT 5 9 1 LABEL 3 -4 8 \"STOP 3 ]] and\n#C PASTE\\nhere\" ]]");
    let text = "STOP 3 ]] and PASTE\nhere".into();
    let label = Label { position: [3.0, -4.0], zoom: 8.0, text, size: 12.0, shown: [5, 9], velocity: [0.0; 2] };
    assert_eq!(found, Script { labels: vec![label], ..Script::default() });
}

#[test]
fn what_is_not_followed_is_listed_and_what_is_wrong_is_said() {
    let found = script("#C [[ ANGLE 30 COLOR GRID Red LOOP 0 ZOOM nan Z 2 T 50 Z 9 STOP 60 ]]");
    assert_eq!(found.passed_over, ["ANGLE", "COLOR", "T", "Z"]);
    assert_eq!(found.faults, ["LOOP needs a whole number above 0", "ZOOM needs a number other than 0"]);
    assert_eq!((found.zoom, found.grid_lines, found.stop_at), (Some(2.0), None, Some(60)));
}

#[test]
fn a_command_that_adds_cells_is_refused_wherever_it_stands() {
    let read = |text: &str| format::read(text.as_bytes(), "a", &Rules::default(), &Budget::default()).map(drop);
    for (text, start) in [
        ("#C [[ ZOOM 2\n#C PASTE 2o$2o! 5 5 ]]\nx = 1, y = 1\no!", "a:2: the viewer command PASTE"),
        ("x = 1, y = 1, rule = B3/S23 [[ PASTE 2o! 5 5 ]]\no!", "a:1: the viewer command PASTE"),
        ("x = 1, y = 1\no!\nNote\n\n[[ PASTET 9 PASTE 2o! ]]", "a:5: the viewer command PASTE"),
        ("!Name: a\n![[ RANDOMIZE ]]\n.O.\nOOO", "a:2: the viewer command RANDOMIZE"),
        ("[M2]\n#R B3/S23\n#C [[ PASTE o! ]]\n*$\n4 1 0 0 0", "a:3: the viewer command PASTE"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
    assert_eq!(read("#C PASTE it. [[ COLOR PASTE 1 2 3 LABEL 0 0 1 \"PASTE\" ]]\no!"), Ok(()));
}
