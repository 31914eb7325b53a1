/** Tells manifests and `kubectl get -o yaml|json` dumps from logs. */

export const DOCUMENT_NAME = /\.(?:ya?ml|json|j2|tpl|tmpl)$/i;
/** How much of a file's start is looked at. */
export const SAMPLE_BYTES = 64 * 1024;

/** At the margin, where a manifest has only keys: a stamp of klog, syslog, logrus, CRI or dmesg. */
const LOG_LINE =
  /^(?:[IWEF]\d{4} \d\d:|\S{3,9} [ \d]?\d \d\d:\d\d:\d\d|\d{4}-\d\d-\d\d[T ]\d\d:|time="|\[ *\d+\.\d+\] |__CURSOR=)/m;
const JSON_LOG =
  /"(?:__CURSOR|__REALTIME_TIMESTAMP|MESSAGE)" ?:|^\W{0,4}\{"(?:ts|level|log|time)":|"apiVersion":"audit\.k8s\.io\/[^"]{1,9}","level"/m;
const YAML_KEY = /^(?:- )?(?:apiVersion|kind): /m;
const JSON_KEY = /"(?:apiVersion|kind)" ?: ?"/;

export function isDocument(name: string, sample: Buffer): boolean {
  const text = sample.toString().replace(/^\ufeff/, '');
  if (LOG_LINE.test(text)) return false;
  const isJson = /^\W{0,8}[{[]\s{0,80}["{\]}]/.test(text.trimStart());
  if (isJson && JSON_LOG.test(text)) return false;
  return DOCUMENT_NAME.test(name) || (isJson ? JSON_KEY : YAML_KEY).test(text);
}
