// What outlasts a reload: where the person is, and their drafts.
//
// A spot is `{ as, in, thread, edit }`: a person, a place, and perhaps the `ts` of the thread that
// they are answering in or of the message that they are editing. Each spot has its own draft.

const DRAFT = "lucy draft ";
const SPOT = "lucy spot";
const files = new Map(); // The browser's storage takes only text.

const storage = (() => {
  try {
    return localStorage;
  } catch {
    return {}; // The browser forbids it, so drafts last as long as the page.
  }
})();

function spelled(spot) {
  const parts = ["as", "in", "thread", "edit"].filter((name) => spot[name]);
  return `${new URLSearchParams(parts.map((name) => [name, spot[name]]))}`;
}

const parsed = (text) => Object.fromEntries(new URLSearchParams(text));

export const isSameSpot = (one, other) => spelled(one) === spelled(other);

/** The address has each tab's own spot. A new tab starts where the person last was. */
export const lastSpot = () => parsed(location.hash.slice(1) || storage[SPOT]);

export function keepSpot(spot) {
  storage[SPOT] = spelled(spot);
  history.replaceState(null, "", `#${spelled(spot)}`);
}

export function draftAt(spot) {
  return { text: storage[DRAFT + spelled(spot)] ?? "", files: files.get(spelled(spot)) ?? [] };
}

export function keepDraft(spot, change) {
  const draft = { ...draftAt(spot), ...change };
  files.set(spelled(spot), draft.files);
  if (draft.text || draft.files.length) storage[DRAFT + spelled(spot)] = draft.text;
  else delete storage[DRAFT + spelled(spot)];
}

export const dropDraft = (spot) => keepDraft(spot, { text: "", files: [] });

/** The spots in a person's place that have an unsent message. */
export function draftsIn(person, place) {
  const keys = Object.keys(storage).filter((key) => key.startsWith(DRAFT));
  return keys
    .map((key) => parsed(key.slice(DRAFT.length)))
    .filter((spot) => spot.as === person && spot.in === place && !spot.edit)
    .filter((spot) => draftAt(spot).text || draftAt(spot).files.length);
}
