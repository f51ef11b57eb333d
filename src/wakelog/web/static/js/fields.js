// Turns a form's fields into a JSON body.

const TYPES = {
  number: Number,
  json: JSON.parse,
  list: (text) =>
    text
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean),
  lines: (text) =>
    text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean),
  "datetime-local": (text) => new Date(text).toISOString(),
};

function valueOf(field) {
  if (field.type === "checkbox" && !field.name.endsWith("[]")) return field.checked;
  if (["checkbox", "radio"].includes(field.type) && !field.checked) return undefined;
  if (field.value === "") return field.dataset.empty && JSON.parse(field.dataset.empty);
  return (TYPES[field.dataset.type ?? field.type] ?? String)(field.value);
}

export function bodyOf(form, submitter, body) {
  for (const field of form.elements) {
    if (!field.name || field.matches(":disabled") || (field.matches("button") && field !== submitter))
      continue;
    const path = field.name.replace("[]", "").split(".");
    const name = path.pop();
    const holder = path.reduce((object, key) => (object[key] ??= {}), body);
    const value = valueOf(field);
    if (field.name.endsWith("[]")) holder[name] = (holder[name] ?? []).concat(value ?? []);
    else if (value !== undefined) holder[name] = value;
  }
  return body;
}
