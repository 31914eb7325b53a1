/** The page's script and style, which the bundlers embed as text. */
declare module '*.browser.js' {
  const text: string;
  export default text;
}
declare module '*.css' {
  const text: string;
  export default text;
}
