/** How the months' names begin, in the languages whose locales servers commonly run with; accents are removed. */
const MONTHS = [
  /^(?:jan|ene|gen|ian|sty|led|oca|tammi|янв|січ|ιαν)/,
  /^(?:feb|fev|lut|uno|sub|helmi|фев|лют|φεβ)/,
  /^(?:mar(?!ras)|mrz|mrt|maa|bre|мар|бер|μαρ)/,
  /^(?:apr|avr|abr|kwi|dub|nis|huhti|апр|кві|απρ)/,
  /^(?:ma[yijg]|mei|kve|touko|ма[ия]|тра|μαι)/,
  /^(?:jun|juin|giu|iun|cze|cen|cvn|haz|kesa|июн|чер|ιουν)/,
  /^(?:jul|juil|lug|iul|lip|cec|cvc|tem|heina|июл|лип|ιουλ)/,
  /^(?:aug|aou|ag[ou]|sie|srp|elo|авг|сер|αυγ)/,
  /^(?:sep|set|szep|wrz|zar|eyl|syys|сен|вер|σεπ)/,
  /^(?:o[ck]t|ott|out|paz|rij|eki|loka|окт|жов|οκτ)/,
  /^(?:no[vi]|lis|kas|marras|ноя|лис|νοε)/,
  /^(?:de[cszk]|dic|gru|pro|ara|joulu|дек|гру|δεκ)/,
];

let last = { name: '', index: -1 };

/** From 0, for a name or a number such as `03` or `3月`; -1 if unknown. */
export function monthIndex(name: string): number {
  if (name !== last.name) {
    const plain = /[^ -~]/.test(name) ? name.normalize('NFD').replace(/[\u0300-\u036f]/g, '') : name;
    const number = Number(/\d+/.exec(name)?.[0]);
    const index = number <= 12 ? number - 1 : MONTHS.findIndex((month) => month.test(plain.toLowerCase()));
    last = { name, index };
  }
  return last.index;
}
