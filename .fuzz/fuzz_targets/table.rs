#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vastlife::fuzzing::check_rule_file("@TABLE\n", data));
