import { setToken } from "../api.js";
import { field, h, notice } from "../dom.js";

export function signInPage(refused, proceed) {
  const token = h("input", {
    type: "password",
    autocomplete: "current-password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    title: "A token has no spaces and no accented letters.",
    "data-focus": true,
  });
  function onsubmit(event) {
    event.preventDefault();
    setToken(token.value.trim());
    proceed();
  }
  return h(
    "form",
    { class: "card narrow", onsubmit },
    h("h1", {}, "Sign in"),
    refused &&
      notice(
        "error",
        "The server does not know that token. If yours looks like name:secret, give only the secret.",
      ),
    field(
      "Token",
      token,
      "Whoever runs this server gives out its tokens. Yours is kept until this tab closes.",
    ),
    h("div", { class: "actions" }, h("button", { class: "primary" }, "Sign in")),
  );
}
