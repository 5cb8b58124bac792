// Runs before the editor, in syntax that any browser reads, so that an old one gets a message instead of a blank page.
// Each feature is the newest that the editor needs from one of Chrome, Firefox and Safari.
if (
  !("groupBy" in Map) ||
  !("VideoFrame" in window) ||
  !("requestVideoFrameCallback" in HTMLVideoElement.prototype) ||
  !CSS.supports("justify-content", "safe center")
)
  document.documentElement.setAttribute("data-unsupported", "");
