/** Files that are bundled as their text. */
declare module "*.py" {
  const text: string;
  export default text;
}

declare module "*.raw.css" {
  const text: string;
  export default text;
}
