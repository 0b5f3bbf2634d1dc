// The Kubernetes objects that have k6-operator play a bundle on several pods.
import { UsageError } from '../../../core/errors.ts';
import { K6_ENV, recordingFlags } from './flags.ts';

/** The version that the tests run. */
export const DEFAULT_IMAGE = 'grafana/k6:1.2.3';
export const DATA_FILE = 'data.json';

const MAX_CONFIG_MAP_BYTES = 2 ** 20;
const MOUNT_PATH = '/results';
/** The user in k6's image, which must be able to write to the volume. */
const K6_GROUP_ID = 12345;
const KUBERNETES_NAME = /^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/;

export interface TestRunOptions {
  runId: string;
  script: string;
  pods: number;
  image: string;
  /** A PersistentVolumeClaim that every pod can write. */
  claim: string;
  hasData: boolean;
}

const nameOf = (runId: string): string => `stampede-${runId}`;

/** The flags differ between versions, so the image must name its own. */
function versionOf(image: string): string {
  const version = /:v?(\d+\.\d+\.\d+)/.exec(image)?.[1];
  if (!version) throw new UsageError(`The image ${image} must be pinned to a k6 version, like ${DEFAULT_IMAGE}.`);
  return version;
}

export function testRunObjects({ runId, script, pods, image, claim, hasData }: TestRunOptions): object[] {
  if (!KUBERNETES_NAME.test(claim)) throw new UsageError(`${claim} is not the name of a PersistentVolumeClaim.`);
  if (Buffer.byteLength(script) > MAX_CONFIG_MAP_BYTES)
    throw new UsageError('The script is over the 1 MiB that a ConfigMap holds. Move its data into the CSV.');
  const name = nameOf(runId);
  const variables = {
    ...K6_ENV,
    // The operator merges nothing, so each pod leaves its own file.
    K6_CONSOLE_OUTPUT: `${MOUNT_PATH}/$(POD_NAME).log`,
    ...(hasData && { STAMPEDE_DATA: `${MOUNT_PATH}/${DATA_FILE}` }),
  };
  const runner = {
    image,
    securityContext: { fsGroup: K6_GROUP_ID },
    envFrom: [{ secretRef: { name } }],
    env: [
      { name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      ...Object.entries(variables).map(([variable, value]) => ({ name: variable, value })),
    ],
    volumes: [{ name: 'results', persistentVolumeClaim: { claimName: claim } }],
    volumeMounts: [{ name: 'results', mountPath: MOUNT_PATH }],
  };
  const spec = {
    parallelism: pods,
    script: { configMap: { name, file: 'script.js' } },
    // The initializer passes `arguments` to `k6 archive`, which knows these flags too.
    arguments: recordingFlags(versionOf(image)).join(' '),
    initializer: { image },
    runner,
  };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { 'script.js': script } },
    { apiVersion: 'k6.io/v1alpha1', kind: 'TestRun', metadata: { name }, spec },
  ];
}

export interface Secret {
  apiVersion: 'v1';
  kind: 'Secret';
  metadata: { name: string };
  stringData: Record<string, string | undefined>;
}

export function secretObject(runId: string, stringData: Secret['stringData']): Secret {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name: nameOf(runId) }, stringData };
}
