import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig({
  files: ["**/*.{ts,tsx}"],
  extends: [js.configs.recommended, typescript.configs.strict, typescript.configs.stylistic, hooks.configs.flat.recommended],
  rules: {
    // Names and reasons come from users' files, and must stay text.
    "no-restricted-syntax": [
      "error",
      { selector: "Identifier[name=/^(inner|outer|insertAdjacent)HTML$/]", message: "Set textContent instead." },
      { selector: "JSXIdentifier[name='dangerouslySetInnerHTML']", message: "Render text instead." },
    ],
  },
});
