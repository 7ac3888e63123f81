#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| vastlife::fuzzing::check_rule(text));
