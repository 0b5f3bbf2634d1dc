// The journey of stampede.yaml, in TypeScript. To play it, put `script: journeys.ts` in place of `journeys`.
import { defineJourney } from 'stampede';

const code = (value: number): { json: { code: number } } => ({ json: { code: value } });

export default defineJourney({
  name: 'buyer',
  async play(user) {
    const { username = '', password } = user.data;
    const login = await user.send({
      name: 'login',
      method: 'POST',
      path: '/api/login',
      json: { username, password },
      outcomes: { ok: code(0) },
    });
    await user.think(100 + 300 * user.random());
    const order = await user.send({
      name: 'order',
      method: 'POST',
      path: '/api/seckill',
      headers: { authorization: `Bearer ${login.json<{ data: { token: string } }>().data.token}` },
      outcomes: { queued: code(1) },
      claim: { buyer: username },
    });
    await user.send({
      name: 'result',
      path: `/api/result/${order.json<{ data: { ticket: string } }>().data.ticket}`,
      poll: { while: ['queued'], everyMs: 100, forMs: 10_000 },
      outcomes: { won: code(0), queued: code(1), sold_out: code(5001) },
      claim: { buyer: username, orderId: 'data.orderNo' },
    });
  },
});
