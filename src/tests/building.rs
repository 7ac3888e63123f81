//! The edits that put patterns together, and the questions that help to aim them.

use super::desk::{Desk, stamp};
use super::*;
use crate::pattern::Combine;
use crate::session::questions::{Answer, Question};
use crate::session::{Clip, Command, Edit, Event, OnSelection, OnTabs, Reply, Source};

fn answer(desk: &mut Desk, question: Question) -> Answer {
    desk.session.answer(question);
    let Some(Event::Answered(answer)) = desk.events().pop() else { panic!("no answer came") };
    answer
}

#[test]
fn each_paste_mode_does_what_its_name_says() {
    let clip = Clip::new(parse("bobo!").cells.moved_to(&Point::new(1, 0)), Some(Rect::new(0, 0, 3, 0))).unwrap();
    for (mode, left) in
        [(Combine::Or, "2ob2o!"), (Combine::Copy, "bob2o!"), (Combine::Xor, "o2b2o!"), (Combine::And, "bo2bo!")]
    {
        let mut desk = Desk::new(parse("2o2bo!"));
        assert_eq!(cells(&desk.edit(Edit::Paste(clip.clone(), mode))), cells(&parse(left).cells), "{mode:?}");
    }
}

#[test]
fn a_copy_keeps_the_margin_of_its_selection() {
    let mut desk = Desk::new(built_in("blinker"));
    desk.ask(Command::Select(Some(Rect::new(-2, -1, 3, 2))));
    assert_eq!(desk.reply(OnSelection::Copy), Ok(Reply::Copied("x = 6, y = 4, rule = B3/S23\n$2b3o!\n".into())));
}

#[test]
fn a_selection_passes_over_other_cells_and_a_drag_is_undone_at_once() {
    let world = parse("2o3bo$2o3bo!");
    let mut desk = Desk::new(world.clone());
    for x in 0..8 {
        desk.edit(Edit::Move { area: Rect::new(x, 0, x + 1, 1), by: Point::new(1, 0), continues: x > 0 });
    }
    assert_eq!(cells(&desk.world().cells), cells(&parse("5bo2b2o$5bo2b2o!").cells));
    assert_eq!(desk.ask(Command::Undo), world);
}

#[test]
fn a_part_advances_as_it_would_alone_and_stays_on_its_side_of_the_border() {
    let area = Rect::new(-7, -5, 8, 9);
    for rule in ["B3/S23", "345/2/4:T30,30", "WireWorld", "R2,C0,M1,S5..9,B6..8,NM:P40,40"] {
        let world = soup(rule, 3);
        let inside = world.cells.cropped(&area);
        let outside = world.cells.without(&area);
        let alone = |cells: &Pattern| run(&mut *reference(&Document { cells: cells.clone(), ..world.clone() }), 1);
        for (edit, expected) in [
            (Edit::Advance(area.clone()), outside.overlaid(&alone(&inside).cropped(&area))),
            (Edit::AdvanceOutside(area.clone()), inside.overlaid(&alone(&outside).without(&area))),
            (Edit::ClearOutside(area.clone()), inside.clone()),
        ] {
            let after = Desk::new(world.clone()).ask(Command::Edit(edit.clone()));
            assert!(after.cells == expected && after.generation == world.generation, "{edit:?} under {rule}");
        }
    }
}

#[test]
fn the_preview_of_a_paste_is_what_the_world_then_becomes() {
    for (rule, x) in [("B3/S23", -24), ("B36/S23:T50,44", 23), ("B3/S23:P64,64", -31), ("B0123478/S01234678", 19)] {
        let mut desk = Desk::new(soup(rule, 5));
        let shown = Rect::new(-25, -20, 10, 12);
        let Edit::Paste(clip, mode) = stamp("acorn", x, 3) else { unreachable!() };
        let preview = answer(&mut desk, Question::Future { clip, mode, generations: 31, shown: shown.clone() });
        desk.edit(stamp("acorn", x, 3));
        let expected = run(&mut *reference(&desk.world()), 31).cropped(&shown);
        assert!(preview == Answer::Future(Some(expected)), "{rule}");
    }
}

#[test]
fn an_object_is_named_with_its_period_and_speed() {
    let mut desk = Desk::new(blank("Life"));
    let objects = [
        ("block", "block, still life"),
        ("glider", "glider, period 4, c/4 diagonal"),
        ("pulsar", "pulsar, period 3"),
        ("gosper-gun", "gun, period 30"),
    ];
    for ((name, words), x) in objects.into_iter().zip((0..).step_by(200)) {
        desk.edit(stamp(name, x, 0));
        let own = built_in(name).cells.moved(&Point::new(x, 0));
        let cell = cells(&own)[0];
        let bounds = own.bounds().unwrap();
        let selected = answer(&mut desk, Question::Selection(bounds.grown(3)));
        assert_eq!(selected, Answer::Selection(Some((own.population(), Some(words.into())))));
        if name != "gosper-gun" {
            let pointed = answer(&mut desk, Question::Object(Point::new(cell.0, cell.1)));
            assert_eq!(pointed, Answer::Object(Some((words.into(), bounds))));
        }
    }
    assert_eq!(answer(&mut desk, Question::Object(Point::new(100, 0))), Answer::Object(None));
}

#[test]
fn a_new_world_is_on_the_plane_and_the_clipboard_opens_as_a_world() {
    let mut desk = Desk::new(soup("B36/S23:T64,64", 1));
    assert_eq!(desk.ask(OnTabs::New), blank("B36/S23"));
    let opened = desk.ask(OnTabs::Open(Source::Text("x = 3, y = 1, rule = B2/S\n3o!".into())));
    assert_eq!((opened.rule_name(), opened.cells.population()), ("B2/S".into(), 3u8.into()));
    assert!(desk.refusal(OnTabs::Open(Source::Text("Dear Sir,".into()))).starts_with("the clipboard"));
}

#[test]
fn the_window_and_the_library_combine_states_alike() {
    let [under, over] = ["ABC.", "B.AC"].map(|row| parse(&format!("x = 4, y = 1, rule = WireWorld\n{row}!")));
    let public = |world: &Document| crate::Pattern::from_cells(cells(&world.cells)).unwrap();
    for (mode, row) in [(Combine::Or, "BBAC"), (Combine::Copy, "B.AC"), (Combine::Xor, ".B.C"), (Combine::And, "A.C")] {
        let expected = cells(&parse(&format!("x = 4, y = 1, rule = WireWorld\n{row}!")).cells);
        let pasted = Desk::new(under.clone()).edit(Edit::Paste(Clip::new(over.cells.clone(), None).unwrap(), mode));
        assert_eq!(cells(&pasted), expected, "{mode:?}");
        assert_eq!(public(&under).combined(&public(&over), mode).cells().unwrap(), expected, "{mode:?}");
    }
}
