#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vastlife_fuzz::check_file("", &[b"\x93NUMPY\x01\x00", data].concat()));
