// Filters the errors, which wait in a template, and shows them a page at a time.
"use strict";

const PAGE = 50;
const [form, list, tally, more, template] = ["form", "ol", "output", "button", "template"].map((name) =>
  document.querySelector(`#errors ${name}`),
);
const errors = Array.from(template.content.children, (item) => ({
  item,
  kind: item.dataset.kind,
  language: item.dataset.language,
  types: item.dataset.types.split(" "),
  score: Number(item.dataset.score || -1),
  text: item.lastElementChild.textContent.toLowerCase(),
}));
let matching = [];

function filter() {
  const { kind, type, language, order, search } = Object.fromEntries(new FormData(form));
  const sought = search.toLowerCase();
  matching = errors.filter(
    (error) =>
      (!kind || error.kind === kind) &&
      (!type || error.types.includes(type)) &&
      (!language || error.language === language) &&
      error.text.includes(sought),
  );
  if (order) matching.sort((one, other) => other.score - one.score);
  list.replaceChildren();
  showMore();
}

function showMore() {
  const next = matching.slice(list.children.length, list.children.length + PAGE);
  list.append(...next.map((error) => document.importNode(error.item, true)));
  const [shown, all] = [list.children.length, matching.length].map((count) => count.toLocaleString("en"));
  tally.value = matching.length ? `Showing ${shown} of ${all}` : errors.length ? "No error matches" : "No errors";
  more.hidden = shown === all;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
filter();
