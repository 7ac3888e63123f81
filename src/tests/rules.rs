//! Spellings of rules, grids and counts.

use super::*;
use crate::count;

#[test]
fn every_spelling_has_its_canonical_name() {
    let spellings = [
        ("B3/S23", &["b3/s23", "B3S23", "S23/B3", "23/3", "Life", "conway", " B3 / S32 ", "B3_S23", "B3/S23:T0,0"][..]),
        ("LifeHistory", &["B3/S23History", "lifehistory"]),
        ("B36/S23Super:T9,9", &["HighLifeSuper:T9", "23/36super:T9"]),
        ("WireWorld", &["wireworld"]),
        ("JvN29", &["JvN-29", "jvn29"]),
        ("R5,C0,M1,S34..58,B34..45,NM", &["5,34,45,34,58", "r5,c0,m1,s34..58,b34..45,nm"]),
        ("B2/S", &["/2", "Seeds", "B2"]),
        ("B36/S23", &["HighLife", "high life"]),
        ("B3678/S34678", &["Day & Night", "day and night"]),
        ("/2/3", &["Brian's Brain", "BriansBrain", "B2/S/C3"]),
        ("345/2/4", &["Star Wars", "B2/S345/C4", "g4b2s345", "B2/S345/4"]),
        ("B2/S013V", &["013/2v"]),
        ("12/34/3H", &["12/34H/3", "B34/S12/C3H"]),
        ("B2-a/S12", &["B2ceikn/S1ce2", "b2-A/s12"]),
        ("B3/S23:T30,30", &["Life:t30", "23/3:T30,"]),
        ("B3/S23:K8,6*", &["Life:K8,6"]),
        ("B3/S23:K8*+1,6", &["Life:K8*-3,6"]),
        ("B3/S23:K7*,6", &["Life:K7*+1,6"]),
        ("B3/S23:T10+3,9", &["Life:T10+13,9"]),
        ("B3/S23:S5", &["Life:S5,5"]),
        (MAP, &[&*format!("{MAP}==")]),
    ];
    for (canonical, others) in spellings {
        for spelling in others.iter().chain([&canonical]) {
            assert_eq!(blank(spelling).rule_name(), canonical, "{spelling}");
        }
    }
}

#[test]
fn what_is_not_supported_is_refused_by_name_with_its_cause() {
    for (text, cause) in [
        ("B39/S23", "only 8 neighbours"),
        ("B5/S2V", "only 4 neighbours"),
        ("B2z/S", "no letter z"),
        ("Hutton32", "Hutton32 is not supported"),
        ("B3/S23Investigator", "Investigator rules are not supported"),
        ("M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15", "Margolus rules are not supported"),
        ("B45/S34L", "triangular rules are not supported"),
        ("R501,C0,M1,S3..5,B3..4,NM", "500"),
        ("R2,C257,S3,B3", "256"),
        ("R2,C2,S3,B26", "no count can be above 25"),
        ("23/3/257", "2 to 256"),
        ("23/03/4", "cannot have B0"),
        ("MAPabcdefghij", "86 base64 digits"),
        ("", "no spelling"),
        ("3", "no file '3.rule'"),
        ("Life:K0,5", "side of 0"),
        ("Life:T5+1,5+1", "one side only"),
        ("Life:K6*,6+1", "twisted side"),
        ("Life:S5,6", "square"),
        ("Life:Q5", "T, P, K, C or S"),
        ("Life:T99999999999999999999999,5", "too large"),
    ] {
        let error = RuleSpec::parse(text).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains(text.rsplit(':').next().unwrap()), "{text}: {error}");
    }
}

#[test]
fn counts_are_read_exactly_or_refused() {
    for (text, value) in [
        ("0", 0u64),
        ("1e9", 1_000_000_000),
        ("2^40", 1 << 40),
        ("2.5E3", 2500),
        ("1,000,000", 1_000_000),
        ("1_000", 1000),
    ] {
        assert_eq!(count::parse(text).unwrap(), value.into());
    }
    for text in ["", "-1", "1.5", "1,5", "e", "ten", "1e301", "2^99999999999", "1e-3"] {
        assert!(count::parse(text).is_err(), "{text}");
    }
}
