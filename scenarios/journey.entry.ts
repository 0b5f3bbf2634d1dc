// What `import ... from 'stampede'` means inside a journey script, which must also run in k6.
export { defineJourney } from './define.ts';
