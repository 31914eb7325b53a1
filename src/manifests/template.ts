/** Reads a Helm or Jinja template as the YAML around its tags. Every line stays where it was. */

/** Stands for a value that only rendering would give. */
export const UNRENDERED = 'UNRENDERED';

const TAG = /\{\{[^]{0,1000}?\}\}|\{%[^]{0,1000}?%\}|\{#[^]{0,1000}?#\}/g;
const PRINTS_NOTHING = /^\{[%#]|^\{\{-?\s*(?:(?:if|else|end|range|with|define)\b|\/\*|\$\w+\s*:?=)/;
const PRINTS_LINES = /^\{%-?\s*include\b|\|\s*(?:n?indent|to_nice_yaml|to_yaml)\b|\btoYaml\b/;

export interface Untemplated {
  text: string;
  /** Whole keys or items come from elsewhere. */
  partial: boolean;
}

/** Tags inside quotes and block scalars, as in a dump of alerting rules, leave a file plain YAML. */
export function hasBareTag(text: string): boolean {
  return /^[ \t]*(?:\{[%#]|(?:- )?(?:[\w./-]{1,100}: +)?\{\{)/m.test(text);
}

export function withoutTags(template: string): Untemplated {
  let partial = false;
  const text = template
    .replace(TAG, (tag) => {
      partial ||= PRINTS_LINES.test(tag);
      return (PRINTS_NOTHING.test(tag) ? '' : UNRENDERED) + tag.replace(/[^\n]/g, '');
    })
    .replace(new RegExp(`^[ \\t]*${UNRENDERED}[ \\t]*$`, 'gm'), () => {
      partial = true;
      return '';
    });
  return { text, partial };
}
