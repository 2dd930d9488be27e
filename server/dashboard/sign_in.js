// Asks for a token when the server needs one.
import * as api from "./api.js";
import {button, chip, el, field, fill, note, problem} from "./dom.js";

export function tokenForm(onChange) {
  const failure = el("div", null,
                     api.hasToken() && problem("The server does not accept that token."));
  api.forgetToken();
  const input = el("input", {type: "password", name: "token", required: true, autofocus: true});
  const onsubmit = (event) => {
    event.preventDefault();
    const token = input.value.trim();
    // No header can carry anything else.
    if (!/^[!-~]+$/.test(token)) return fill(failure, problem("This is not a token."));
    api.setToken(token);
    onChange();
  };
  return el("form.card.sign-in", {onsubmit},
            el("h1", null, "Sign in"),
            note("This server needs a token. Its admin makes one with ",
                 el("code", null, "dexmill token create"), "."),
            field("Token", input), failure, el("button.primary", null, "Sign in"));
}

export function account(caller, onChange) {
  if (!caller || !api.hasToken()) return null;
  const signOut = () => {
    api.forgetToken();
    onChange();
  };
  return [el("span", null, caller.team), chip(caller.role), button("Sign out", signOut)];
}
