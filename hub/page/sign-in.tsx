import { KeyRound } from "lucide-preact";
import { getToken, setToken } from "./data/token.ts";
import { Empty } from "./parts/notices.tsx";

export function SignIn() {
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    setToken(String(new FormData(event.target as HTMLFormElement).get("token")));
  }
  return (
    <Empty icon={KeyRound} title={getToken() ? "That token does not fit this server" : "This page needs its token"}>
      <p>
        Open the link that <code>flow serve</code> printed, or paste it here.
      </p>
      <form class="inline" onSubmit={submit}>
        <input name="token" type="password" aria-label="Link or token" placeholder="Link or token" required />
        <button type="submit" class="primary">
          Connect
        </button>
      </form>
    </Empty>
  );
}
