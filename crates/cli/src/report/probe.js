// Comes first in the page. A page from `file://` may not read a file, but it may load one in a frame and hear from it.
// So an open page learns of a newer one by loading itself as a probe, which says when it was written and reads no more.

const PROBE = "project-state-probe";
const written = document.currentScript?.dataset.written ?? "";

if (window.name === PROBE) {
  parent.postMessage(written, "*");
  stop();
}
