#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vastlife::fuzzing::check_file("#Life 1.05\n", data));
