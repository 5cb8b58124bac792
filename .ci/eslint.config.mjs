// Needs only ESLint itself. Undefined names are found by the type check, which knows the browser's globals.
const errors = [
  "array-callback-return",
  "eqeqeq",
  "no-const-assign",
  "no-dupe-class-members",
  "no-dupe-keys",
  "no-duplicate-imports",
  "no-empty",
  "no-eval",
  "no-fallthrough",
  "no-implied-eval",
  "no-self-compare",
  "no-unreachable",
  "no-unused-vars",
  "no-useless-assignment",
  "no-var",
  "prefer-const",
];

export default [
  {
    files: ["**/*.js", "**/*.mjs"],
    rules: {
      ...Object.fromEntries(errors.map((rule) => [rule, "error"])),
      "max-lines": ["error", 400],
      // Users' text must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
