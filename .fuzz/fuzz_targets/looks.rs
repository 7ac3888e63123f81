#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vastlife::fuzzing::check_rule_file(
    "@TABLE\nn_states:4\nneighborhood:Moore\nsymmetries:none\n@",
    data
));
