import js from "@eslint/js";
import globals from "globals";

const ASSETS = "crates/pages/assets/*.js";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  { ignores: [ASSETS], languageOptions: { globals: globals.node } },
  { files: [ASSETS], languageOptions: { globals: globals.browser } },
];
