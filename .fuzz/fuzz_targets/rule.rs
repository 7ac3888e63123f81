#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| vastlife_fuzz::check_rule(text));
