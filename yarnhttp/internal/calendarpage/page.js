// Tell the server the browser's zone, and have the page made again if it is in another.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const page = document.documentElement.dataset;
const cookie = "allot.browser-zone=" + encodeURIComponent(zone);
const isTold = () => document.cookie.split("; ").includes(cookie);
if (zone && !isTold()) {
  document.cookie = cookie + "; path=/; max-age=31536000; samesite=lax";
  if (!page.zoneChosen && page.zone !== zone && isTold()) {
    location.reload();
  }
}

// Offer the names of the zones that the browser knows.
addEventListener("DOMContentLoaded", () => {
  const names = Intl.supportedValuesOf?.("timeZone") ?? [];
  document.getElementById("zones").append(...["UTC", ...names].map((name) => new Option(name)));
});
