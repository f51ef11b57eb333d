// The composer: Enter sends, Shift+Enter starts a line, and sending scrolls to the end.

addEventListener("keydown", (event) => {
  const composer = event.target.closest("#composer");
  if (!composer || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

addEventListener("done", ({ target }) => {
  if (!target.matches("#composer")) return;
  // The list is laid out from its end, so that is where zero is.
  document.querySelector(".thread-scroll").scrollTop = 0;
  target.elements.text.focus();
});
