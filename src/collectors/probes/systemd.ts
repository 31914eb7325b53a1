/** Named one by one, because the full list holds the unit's environment. */
const PROPERTIES = [
  'LoadState',
  'ActiveState',
  'SubState',
  'UnitFileState',
  'Result',
  'NRestarts',
  'MainPID',
  'ExecMainStatus',
  'ExecMainStartTimestamp',
  'NeedDaemonReload',
  'TasksCurrent',
  'TasksMax',
  'LimitNOFILE',
];

export function showUnit(name: string): Record<string, string[]> {
  return { [`systemctl-show-${name}`]: ['systemctl', 'show', `--property=${PROPERTIES.join(',')}`, name] };
}
