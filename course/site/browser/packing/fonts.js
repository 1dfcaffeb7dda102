// Writes the site's typefaces, their licences and one style sheet into a folder: fonts.js FOLDER
const SHEETS = {
  "@fontsource/source-serif-4": ["400.css", "400-italic.css", "600.css"],
  "@fontsource/jetbrains-mono": ["400.css"],
  "@fontsource-variable/inter": ["wght.css"],
  "@fontsource-variable/noto-sans-kr": ["wght.css"],
};
// The figures' own subset of Inter has these signs in far fewer bytes. Noto is only for Korean.
const NOT_WANTED = /inter-(extra|latin-ext|greek)|noto-sans-kr-[a-z]/;

const [folder] = Deno.args;
let rules = "";
for (const [name, sheets] of Object.entries(SHEETS)) {
  const read = (/** @type {string} */ path) =>
    Deno.readFileSync(new URL(path, import.meta.resolve(name)));
  Deno.writeFileSync(`${folder}/${name.split("/")[1]}-LICENSE.txt`, read("LICENSE"));
  const text = sheets.map((sheet) => new TextDecoder().decode(read(sheet))).join("");
  for (const [face, file] of text.matchAll(/@font-face {[^}]*?([\w-]+\.woff2)[^}]*}/g)) {
    if (NOT_WANTED.test(file)) continue;
    Deno.writeFileSync(`${folder}/${file}`, read(`files/${file}`));
    rules += `${face.replace(/src:[^;]*/, `src: url(${file})`)}\n`;
  }
}
Deno.writeTextFileSync(`${folder}/fonts.css`, rules);
