import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { curly: "error", eqeqeq: "error", "prefer-const": "error" } },
  { files: ["tests/*.js"], languageOptions: { globals: globals.node } },
];
