#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vastlife::fuzzing::check_file("", &[b"\x93NUMPY\x01\x00", data].concat()));
