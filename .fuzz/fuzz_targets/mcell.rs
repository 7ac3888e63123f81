#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vastlife::fuzzing::check_file("#MCell 4.20\n", data));
