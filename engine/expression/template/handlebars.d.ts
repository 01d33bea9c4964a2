// The parser alone: flow interprets the tree itself, and the rest of the library would slow every start.
declare module "handlebars/lib/handlebars/compiler/base.js" {
  import "handlebars";

  export function parse(text: string): hbs.AST.Program;
}
