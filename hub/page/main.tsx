import { render } from "preact";
import { App } from "./app.tsx";
import { takeTokenFromLink } from "./data/token.ts";

takeTokenFromLink();
addEventListener("hashchange", takeTokenFromLink);
render(<App />, document.body);
