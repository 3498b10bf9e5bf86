// Package browser tests the calendar's page in Chromium. It is a module of its
// own, so that users inherit nothing from the library that drives the browser.
//
// The tests skip unless chromium is on the PATH, but fail without it if CI is
// "true". With -screenshots DIR they also save pictures of the page.
package browser
