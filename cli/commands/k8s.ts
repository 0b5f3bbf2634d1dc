import type { Command } from 'commander';
import {
  defineCommand,
  outOption,
  positiveInteger,
  type ScaleFlags,
  scaleOf,
  urlOption,
  withScaleOptions,
} from '../command.ts';

interface WriteFlags extends ScaleFlags {
  generators: number;
  claim: string;
  image?: string;
  url?: string[];
  out: string;
  json?: boolean;
}

async function write(source: string, flags: WriteFlags): Promise<void> {
  const [{ runJob }, { writeClusterJob }] = await Promise.all([
    import('../job.ts'),
    import('../../workflows/cluster/write.ts'),
  ]);
  const { generators: pods, out: outDir } = flags;
  const overrides = scaleOf(flags);
  const written = await runJob((job) => writeClusterJob(source, { ...flags, overrides, pods, outDir, ...job }));
  if (flags.json) return console.log(JSON.stringify(written, null, 2));
  const data = written.files.find((file) => file.endsWith('data.json'));
  const steps = [
    ...(data ? [`Copy ${data} to the root of the volume ${flags.claim}.`] : []),
    `kubectl create -f ${outDir}/secret.yaml -f ${outDir}/testrun.yaml`,
    `When the pods have ended, copy the volume's ${written.name}-*.log files to a folder LOGS.`,
    `stampede k8s collect ${outDir} LOGS`,
  ];
  console.log(
    `Wrote ${outDir}, which holds secrets. Next:\n${steps.map((step, at) => `  ${at + 1}. ${step}`).join('\n')}`,
  );
}

async function collect(jobDir: string, logs: string[], flags: { out?: string; json?: boolean }): Promise<void> {
  const [{ runJob }, { showRun }] = await Promise.all([import('../job.ts'), import('../run-action.ts')]);
  const { collectClusterJob } = await import('../../workflows/cluster/collect.ts');
  await showRun(await runJob((job) => collectClusterJob(jobDir, logs, { outDir: flags.out, ...job })), flags);
}

export function addK8s(program: Command): void {
  const k8s = program
    .command('k8s')
    .description('Play a load test from a Kubernetes cluster, with k6-operator')
    .addHelpText('after', '\nExample:\n  stampede k8s write stampede.yaml --generators 8 --claim results');

  withScaleOptions(
    defineCommand(k8s, 'write <scenario-or-file>', 'Run set-up, and write the TestRun, its ConfigMap and its Secret', [
      'k8s write stampede.yaml --generators 8 --claim results',
    ]),
  )
    .requiredOption('--generators <count>', 'pods', positiveInteger)
    .option('--claim <name>', 'a PersistentVolumeClaim that every pod can write', 'stampede-results')
    .option('--image <image>', 'a k6 image, pinned to a version')
    .addOption(urlOption())
    .option('--out <dir>', "the job's folder", 'k8s-job')
    .action(write);

  defineCommand(k8s, 'collect <job> <logs...>', "Merge the pods' samples into one run, and judge it", [
    'k8s collect k8s-job logs',
  ])
    .addOption(outOption())
    .action(collect);
}
