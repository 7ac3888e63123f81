//! Small inputs that describe huge worlds. Each command stays within `--memory` plus 100 MB.
#![cfg(target_os = "linux")]

use super::*;

const CEILING_MB: u64 = 60;

fn place() -> Place {
    let place = Place::new();
    place.write("line.rle", "1000000o!");
    place.write("long.rle", format!("{}o!", 1u64 << 29));
    let field = |top: u32| (4..=top).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect::<String>();
    place.write("blocks.mc", format!("[M2]\n$$..**$..**$\n{}", field(14)));
    place.write("blinkers.mc", format!("[M2]\n$$..***$\n{}", field(40)));
    // Each cell is far from the last, and so needs a branch of the tree to itself.
    let far = |index: i64| format!("{} {}\n", index * 1_000_003 % 999_983 * 999_999_937, index * 999_999_999_989);
    place.write("scattered.lif", (0..200_000).map(far).fold("#Life 1.06\n".to_owned(), |text, line| text + &line));
    place
}

/// Runs each line, and checks its exit code and its peak.
fn assert_within(place: &Place, jobs: &[(&str, i32)]) {
    for (line, code) in jobs {
        let ran =
            place.shell(&format!("/usr/bin/time -o peak -f %M $VASTLIFE {line} --memory {CEILING_MB}M > /dev/null"));
        let said = String::from_utf8_lossy(&ran.stderr);
        assert!(
            ran.status.code() == Some(*code) && (*code != 2 || said.contains("raise --")),
            "{line}: {}: {said}",
            ran.status
        );
        let peak = place.read("peak").lines().last().unwrap().parse::<u64>().unwrap() * 1024;
        assert!(peak <= (CEILING_MB << 20) + 100_000_000, "{line} took {} MB", peak / 1_000_000);
    }
}

#[test]
fn searches_and_censuses_keep_to_the_ceiling() {
    assert_within(
        &place(),
        &[
            ("identify line.rle --seconds 1", 0),
            ("census line.rle", 2),
            ("identify blocks.mc --seconds 20", 0),
            ("census blocks.mc", 2),
            ("identify blinkers.mc", 0),
            ("identify --size 30000 --seed 1", 2),
            ("identify --size 4096 --seed 1 -g 500", 0),
            ("census --size 8192 --soups 2", 2),
            ("census --size 1024 --topology torus --soups 4 -g 240", 0),
            ("census --rule B2/S --soups 200 --seed 1", 0),
            ("verify --size 30000 --engine cpu", 2),
            ("verify line.rle --engine cpu", 2),
            ("bench --size 30000 --engine cpu", 2),
        ],
    );
}

#[test]
fn runs_keep_to_the_ceiling() {
    assert_within(
        &place(),
        &[
            ("run --size 200000000x1 -g 0", 2),
            ("run --size 2000000x1 -g 1", 2),
            ("run --size 8192 --symmetry D8 -g 0", 0),
            ("run --size 10000 -g 1 --out soup.rle --checkpoint job", 0),
            ("run --size 4096 -g 100 --engine gpu", 0),
            ("run scattered.lif -g 0", 2),
            ("run long.rle -g 0 --out out.rle", 0),
            ("run line.rle -g 1e6 --engine cpu --out out.mc", 2),
            ("run blocks.mc -g 10 --engine cpu", 2),
            ("run blocks.mc -g 10 --engine reference", 2),
            ("run --size 2000 --topology infinite --rule B2/S -g 1e6 --engine hashlife --out out.mc --seconds 3", 2),
            ("run --size 9000 --topology infinite --rule B2/S -g 1e6 --out out.mc --checkpoint other --seconds 5", 2),
        ],
    );
}

#[test]
fn large_files_pictures_and_tables_are_streamed() {
    assert_within(
        &place(),
        &[
            ("run --size 12000 -g 0 --out soup.mc", 0),
            ("run soup.mc -g 0", 0),
            ("run glider -g 0 --region 0,0,9999,9999 --scale 1 --out big.png", 0),
            ("run glider -g 0 --region 0,0,9999,9999 --scale 1 --raw-frames", 0),
            ("run glider -g 1 --region 0,0,9999,9999 --scale 1 --out big.gif", 2),
            ("run block -g 2e6 --every 1 --engine cpu --stats rows.csv --plot rows.png", 0),
            ("run block -g 2e6 --every 1 --stats rows.csv --checkpoint job", 2),
        ],
    );
}
