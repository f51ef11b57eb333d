// The composer: Enter sends, Shift+Enter starts a line, and sending scrolls to the end.

addEventListener("keydown", (event) => {
  const composer = event.target.closest("#composer");
  if (!composer || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

let sent = "";
addEventListener("submit", ({ target }) => {
  if (target.matches("#composer:not(:has([aria-busy]))")) sent = target.elements.text.value;
}, { capture: true });

addEventListener("done", ({ target }) => {
  if (!target.matches("#composer")) return;
  const { text } = target.elements;
  // What was typed while the message was on its way is the start of the next one.
  if (text.value.startsWith(sent)) text.value = text.value.slice(sent.length);
  text.focus();
  // The list is laid out from its end, so that is where zero is.
  document.querySelector(".thread-scroll").scrollTop = 0;
});
