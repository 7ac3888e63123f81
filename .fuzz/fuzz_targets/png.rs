#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vastlife::fuzzing::check_file("", &[b"\x89PNG\r\n\x1a\n", data].concat()));
