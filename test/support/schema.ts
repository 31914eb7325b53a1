import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect } from 'vitest';
import schema from '../../schema/report.schema.json' with { type: 'json' };

const validate = new Ajv2020({ allowUnionTypes: true }).compile(schema);

export function expectValidReport(report) {
  validate(JSON.parse(JSON.stringify(report)));
  expect(validate.errors).toBeNull();
}
