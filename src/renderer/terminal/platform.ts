/** The keyboard's platform, which in a browser need not be the supervisor's. */
export const onMac = navigator.userAgent.includes("Macintosh");
