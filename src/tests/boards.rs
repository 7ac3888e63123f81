//! Drawings, spreadsheets and lists of positions: each is read exactly, or refused with its line.

use super::tables::dice;
use super::*;
use crate::error::Result;
use crate::format::{Alive, Format, Reading};
use crate::rule::RuleName;
use crate::source::Request;
use proptest::prelude::*;

fn read_with(text: &str, name: &str, rules: &Rules, alive: Option<Alive>) -> Result<Document> {
    Ok(Reading { rules, alive, budget: &Budget::default() }.bytes(text.as_bytes(), name)?.into_document())
}

fn read(text: &str, name: &str) -> Result<Document> {
    read_with(text, name, &Rules::default(), None)
}

fn shape(world: &Document) -> Pattern {
    world.cells.moved_to(&Point::default())
}

/// The dead symbol and the live one. People write the first [`USUAL_SYMBOLS`] pairs.
const SYMBOLS: [(&str, &str); 26] = [
    (".", "O"),
    (".", "*"),
    (".", "#"),
    (".", "@"),
    (".", "1"),
    (".", "x"),
    ("-", "O"),
    ("-", "X"),
    ("_", "#"),
    ("0", "1"),
    ("0", "X"),
    ("□", "■"),
    ("⬜", "⬛"),
    ("·", "●"),
    ("O", "X"),
    ("b", "o"),
    (".", "Q"),
    (" ", "#"),
    (" ", "O"),
    ("░", "█"),
    (" ", "█"),
    ("D", "A"),
    (".", "0"),
    ("q", "z"),
    ("#", "@"),
    ("~", "?"),
];
const USUAL_SYMBOLS: usize = 17;
const SEPARATORS: [&str; 8] = ["", "", " ", ",", ";", "\t", ", ", "|"];
/// People write the first [`USUAL_TITLES`].
const TITLES: [&str; 10] = [
    "",
    "A board, found in 1970\n",
    "# made by hand\n",
    "Initial state:\n\n",
    "! as posted\n",
    "Generation 12\n",
    "2026-01-05\n",
    "Board\n=====\n",
    "k\n",
    "7 7\n",
];
const USUAL_TITLES: usize = 6;

struct Board {
    text: String,
    cells: Pattern,
    is_usual: bool,
}

fn random_board(seed: u64) -> Board {
    let mut roll = dice(seed);
    let pair = roll(SYMBOLS.len());
    let title = roll(TITLES.len());
    let (dead, live) = SYMBOLS[pair];
    let separator = SEPARATORS[roll(SEPARATORS.len())];
    let (width, height) = (3 + roll(12), 3 + roll(9));
    let density = 2 + roll(4);
    let mut rows: Vec<Vec<bool>> = (0..height).map(|_| (0..width).map(|_| roll(density) == 0).collect()).collect();
    // It has both symbols, and live cells that touch.
    let y = roll(height);
    rows[y][..3].copy_from_slice(&[true, true, false]);
    let line = |row: &Vec<bool>| {
        row.iter().map(|&is_alive| if is_alive { live } else { dead }).collect::<Vec<_>>().join(separator)
    };
    let lines: Vec<String> = rows.iter().map(line).collect();
    let text = format!("{}{}{}", TITLES[title], lines.join("\n"), ["", "\n", "\n\n"][roll(3)]);
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let cells = Pattern::from_cells(places.filter(|&(x, y)| rows[y][x]).map(|(x, y)| (x as i64, y as i64, 1)));
    let is_spreadsheet = dead == " " && !["", " "].contains(&separator);
    // Under a comment of plaintext, O and X may both be alive.
    let is_unclear = dead == "O" && text.starts_with('!');
    Board {
        text: text.replace('\n', ["\n", "\r\n", "\r"][roll(3)]),
        cells: cells.moved_to(&Point::default()),
        is_usual: (pair < USUAL_SYMBOLS || is_spreadsheet) && title < USUAL_TITLES && !is_unclear,
    }
}

#[test]
fn a_random_board_is_read_exactly_or_refused_and_a_usual_one_is_read() {
    let mut wrong = Vec::new();
    for seed in 0..6000 {
        let Board { text, cells, is_usual } = random_board(seed);
        match read(&text, if seed % 2 == 0 { "a.txt" } else { "a.csv" }) {
            Ok(world) if shape(&world) == cells => {}
            Ok(_) => wrong.push(format!("misread {text:?}")),
            Err(error) if is_usual => wrong.push(format!("{error}: {text:?}")),
            Err(_) => {}
        }
    }
    assert!(wrong.is_empty(), "{} boards: {:#?}", wrong.len(), &wrong[..wrong.len().min(40)]);
}

proptest! {
    #![proptest_config(cases(500))]

    #[test]
    fn a_word_in_any_row_is_refused(seed: u64, row in 0..3usize, separator in prop::sample::select(vec![",", ";", "\t", " "])) {
        let mut roll = dice(seed);
        let mut rows: Vec<Vec<&str>> = (0..3).map(|_| (0..5).map(|_| ["0", "1"][roll(2)]).collect()).collect();
        rows[row][roll(5)] = ["n/a", "ship", "#N/A", "?!"][roll(4)];
        let text = rows.iter().map(|row| row.join(separator)).collect::<Vec<_>>().join("\n");
        let error = read(&text, "a.csv").err().map(|error| error.to_string());
        prop_assert!(error.as_ref().is_some_and(|error| error.starts_with(&format!("a.csv:{}: ", row + 1))), "{:?}: {:?}", text, error);
    }
}

#[test]
fn a_glider_reads_however_it_is_written_down() {
    for text in [
        ".#\n..#\n###",
        "# a glider\n.#.\n..#\n###\n# the end\n",
        " #\n  #\n###\n",
        "  ██\n    ██\n██████\n",
        "░░██░░\n░░░░██\n██████\n",
        "⬜\u{fe0f}⬛\u{fe0f}⬜\u{fe0f}\n⬜⬜⬛\n⬛⬛⬛\n",
        ",x,,\n,,X,\nx,x,x,\n,,,\n",
        "My board,,,\n,,,\n,x,,\n,,x,\nx,x,x,\n",
        ",A,B,C\n1,,x,\n2,,,x\n3,x,x,x\n",
        "dead,alive,dead\ndead,dead,alive\nalive,alive,alive\n",
        "id,c0,c1,c2\n7,0,1,0\n8,0,0,1\n9,1,1,1\n",
        "[[0, 1, 0], [0, 0, 1], [1, 1, 1]]\n",
        "[\n [\n  0,\n  1,\n  0\n ],\n [\n  0,\n  0,\n  1\n ],\n [\n  1,\n  1,\n  1\n ]\n]\n",
        "array([[0, 1, 0],\n       [0, 0, 1],\n       [1, 1, 1]], dtype=uint8)\n",
        "board = {{0,1,0},{0,0,1},{1,1,1}};",
        "[['.', '#', '.'], ['.', '.', '#'], ['#', '#', '#']]",
        "[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]",
        "y,x\n0,1\n1,2\n2,0\n2,1\n2,2\n",
        "row;col\n0;1\n1;2\n2;0\n2;1\n2;2\n",
        "# y x\n0 1\n1 2\n2 0\n2 1\n2 2\n",
        "x,y\n1.0,0.0\n2.0,1.0\n0.0,2.0\n1.0,2.0\n2.0,2.0\n",
        "\"\",\"cell_x\",\"cell_y\"\n\"1\",1,0\n\"2\",2,1\n\"3\",0,2\n\"4\",1,2\n\"5\",2,2\n",
        "Cells\nstate,Y,X\n1,0,1\n0,0,0\n1,1,2\n1,2,0\n1,2,1\n1,2,2\n",
        "2b\nb$4bo$5bo$3b3o!",
    ] {
        for name in ["a.csv", "standard input"] {
            let world = read(text, name).unwrap_or_else(|error| panic!("{text}: {error}"));
            assert!(shape(&world) == built_in("glider").cells, "{text}");
        }
    }
}

#[test]
fn what_could_mean_two_things_is_refused_with_its_line() {
    for (text, message) in [
        ("0,1,0,ship\n0,0,1,\n1,1,1,\n", "a.csv:1: column 4: 'ship' is no state"),
        (",x,a note\n,,x\nx,x,x\n", "a.csv:1: column 3: 'a note' is no cell"),
        (",x,\n,,y\nx,x,x\n", "a.csv:1: nothing tells which cells are alive in a grid of 'x' and 'y'"),
        ("qzq\nqqz\nzzz\n", "a.csv:1: nothing tells which cells are alive"),
        ("!Name: a\nOXO\nOOX\n", "a.csv:2: nothing tells which cells are alive"),
        ("Board: .#.\n..#\n###\n", "a.csv:1: 'B' is no cell"),
        ("0 1 0 is the first row of it\n0 0 1\n1 1 1\n", "a.csv:1: column 4: 'is' is no state"),
        ("1 0 is the first cell\n2 1\n0 2\n", "a.csv:1: expected 2 values"),
        ("\x1b[32m.#.\x1b[0m\n..#\n###\n", "a.csv:1: "),
        ("..@\n@.@\n#.@\n", "a.csv:3: '#' is no cell"),
        (".O.\n..O\nO0O\n", "a.csv:3: '0' is no cell"),
        ("0 1 0\n0 0 1\n\n0 0 0\n0 1 1\n", "a.csv:3: this empty line parts boards of one size"),
        ("0 1 0\n0 0 1\n\n0 0 0 0\n", "a.csv:4: this row has 4 cells"),
        (".#.\n..#\n\n...\n.##\n", "a.csv:3: this empty line may be a dead row or only a gap"),
        (".#.\n..#\nAfter 1 step:\n...\n", "a.csv:3: 'A' is no cell"),
        ("[[[0, 1], [1, 1]], [[0, 0], [1, 1]]]", "a.csv:1: another board starts here"),
        ("[[0, 1, 0],\n [0, 0, 1],\n", "a.csv:2: the file is cut short"),
        ("....\n.##.\n.##.\n..", "a.csv:4: the file is cut short"),
        ("  #\n    #\n# # #\n", "a.csv:1: the blanks between these marks may be dead cells or only spacing"),
        ("id,delta,start_0,start_1\n0,1,0,1\n1,1,0,1\n", "a.csv:1: the column 'delta' is not like the numbered ones"),
        ("x,y\nn/a,9\n1,0\n", "a.csv:2: 'n/a' is no valid coordinate"),
        ("n/a,9\n1,0\n2,1\n", "a.csv:1: 'n/a' is no valid coordinate"),
        ("x,y\n1.5,0\n", "a.csv:2: '1.5' is no valid coordinate"),
        ("x,y\n5,\"2,000\"\n", "a.csv:2: '2,000' may be in thousands"),
        ("x,y\n,7\n1,0\n", "a.csv:2: expected 2 values"),
        ("x,y\n1,0\n2\n", "a.csv:3: expected 2 values"),
        (
            "x,y,generation\n0,0,0\n0,0,1\n",
            "a.csv:1: a list of positions has x, y and a state, and no column 'generation'",
        ),
        ("i,j\n0,1\n1,2\n", "a.csv:1: this heading does not say which column is x"),
        ("x,y\n", "a.csv:1: there are no positions"),
        ("tH....\n.    .\n......\n", "a.csv:1: 'H' is no cell"),
        ("Dear all,\n-------\n", "a.csv:1: found no pattern"),
        ("Budget,,\n,,\n", "a.csv:1: found no pattern"),
        ("!Name: only a comment\n", "a.csv:1: found no pattern"),
        ("x = 3, y = 3\nbo$2b", "a.csv:2: the file is cut short"),
        ("x = 3, y = 3\nbo$2bo$3", "a.csv:2: the file is cut short"),
        ("#CXRLE Pos=0,0\nx = 3, y = 3\nbo$2bo$o", "a.csv:3: the file is cut short"),
        ("[M2]\n.*$..*$***$\n**$**$\n4 1 0 0 2\n$.**$.**$\n", "a.csv:5: the file is cut short"),
    ] {
        let error = read(text, "a.csv").err().map(|error| error.to_string());
        assert!(error.as_ref().is_some_and(|error| error.starts_with(message)), "{text:?}: {error:?}");
    }
}

#[test]
fn the_user_can_name_the_live_symbol() {
    let world = read_with("qzq\nqqz\nzzz\n", "a", &Rules::default(), Some(Alive::Symbol('z'))).unwrap();
    assert!(world.cells == built_in("glider").cells);
    let world = read_with("1,0\n1,1\n1,1\n", "a", &Rules::default(), Some("0".parse().unwrap())).unwrap();
    assert_eq!(cells(&world.cells), [(1, 0, 1)]);
}

#[test]
fn a_heading_makes_positions_of_numbers_that_could_be_states() {
    assert!(read("x,y\n0,0\n1,0\n0,1\n1,1\n", "a.csv").unwrap().cells == built_in("block").cells);
    let rules = RuleName::typed("WireWorld").unwrap().into();
    let world = read_with("x,y,state\n0,0,1\n1,0,2\n2,0,3\n", "a.csv", &rules, None).unwrap();
    assert_eq!(cells(&world.cells), [(0, 0, 1), (1, 0, 2), (2, 0, 3)]);
}

#[test]
fn a_heading_is_no_comment_and_a_plaintext_comment_is_no_heading() {
    assert_eq!(read("Cells\nx,y\n# first\n4,5\n", "a.csv").unwrap().info.comments(), ["Cells", "first"]);
    assert!(read("!x,y\n...\n", "a.cells").unwrap().cells.is_empty());
}

#[test]
fn a_live_symbol_may_first_appear_far_down() {
    for row in ["#..", "..@", "O"] {
        let world = read(&format!("{}{row}\n", "...\n".repeat(500)), "a").unwrap();
        assert_eq!(cells(&world.cells), [(row.find(|mark| mark != '.').unwrap() as i64, 500, 1)], "{row}");
    }
}

#[test]
fn a_board_keeps_its_frame_and_a_pattern_has_none() {
    let placed = |text: &str, size| {
        let request = Request { size, topology: Some(Some(crate::geom::Topology::Box)), ..Request::default() };
        request.place(request.reading().bytes(text.as_bytes(), "a").unwrap()).unwrap().start.document
    };
    for board in [".O...\n..O..\nOOO..\n.....\n", ".#...\n..#..\n###..\n.....\n"] {
        for world in [placed(board, Some((5, 4))), placed(board, None)] {
            assert_eq!(
                (world.rule_name(), world.cells.bounds()),
                ("B3/S23:P5,4".into(), Some(Rect::new(-2, -2, 0, 0)))
            );
        }
    }
    assert_eq!(placed(".O.\n..O\nOOO\n", None).rule_name(), "B3/S23:P4096,4096");
}

#[test]
fn a_rule_in_a_comment_or_a_title_is_the_boards_rule() {
    for (top, rule) in [
        ("!Rule: B36/S23", "B36/S23"),
        ("! rule = HighLife (also 23/36)", "B36/S23"),
        ("Rule: Day & Night", "B3678/S34678"),
        ("!Rule: found by trial and error", "B3/S23"),
        ("!vastlife-rule: B2/S\n!Rule: B36/S23", "B2/S"),
    ] {
        assert_eq!(parse(&format!("{top}\n.O\n..O\nOOO\n")).rule_name(), rule, "{top}");
    }
    assert!(read("!Rule: Nowhere\nOOO\n", "a").unwrap_err().to_string().starts_with("a:1: rule 'Nowhere'"));
    let mentioned = parse("#C Rule: B36/S23\nx = 3, y = 1\n3o!");
    assert_eq!(parse(&Format::Plaintext.text(&mentioned).unwrap()), mentioned);
}
