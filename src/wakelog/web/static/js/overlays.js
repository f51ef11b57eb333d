// Toasts, dialogs, menus and copy buttons.

const TOAST_MS = { good: 3500, bad: 8000 };

export function toast(text, tone = "good") {
  const tray = document.getElementById("toasts");
  const note = Object.assign(document.createElement("div"), {
    className: `toast ${tone}`,
    textContent: text,
  });
  // Showing the tray anew lifts it above any open dialog.
  tray.hidePopover();
  tray.showPopover();
  tray.append(note);
  setTimeout(() => note.remove(), TOAST_MS[tone]);
}

export function confirmed(question, label, dangerous) {
  const dialog = document.getElementById("confirm");
  const yes = dialog.querySelector("[value=yes]");
  dialog.querySelector("p").textContent = question;
  yes.textContent = label || "Confirm";
  yes.classList.toggle("danger", dangerous);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

export async function copy(text) {
  // Browsers offer the clipboard only on HTTPS and on loopback.
  if (!navigator.clipboard) return prompt("Copy this:", text);
  await navigator.clipboard.writeText(text);
  toast("Copied");
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) if (menu !== except) menu.open = false;
}

addEventListener("click", ({ target }) => {
  closeMenus(target.closest(".menu-items :is(a, button):not([data-stay])") ? null : target.closest(".menu"));
  const opener = target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
  if (target.closest("[data-close]")) target.closest("dialog").close();
  const copier = target.closest("[data-copy]");
  if (copier) copy(copier.dataset.copy || copier.parentElement.querySelector("pre").textContent);
});

addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  document.activeElement.closest(".menu")?.querySelector("summary").focus();
  closeMenus();
});
