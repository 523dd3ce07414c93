// An app that keeps crystals and experience in its own gRPC user service.
import { ok } from './client.mjs';
import { definitions } from './grpc.mjs';
import { UserService } from './user-service.mjs';

/**
 * Declares both assets paid out, to a new UserService. Its `calls` are those for experience, and
 * `crystalCalls` those of UpdateCrystalBalance, whose messages are assumed to be alike.
 */
export async function payThroughUserService(t, app) {
  const service = Object.assign(await UserService.open(t), { crystalCalls: [] });
  const { AddExperience } = definitions['topfans.user.UserSocialService'];
  const path = AddExperience.path.replace('AddExperience', 'UpdateCrystalBalance');
  const UpdateCrystalBalance = ({ request }, respond) => {
    service.crystalCalls.push(request);
    service.answer(respond);
  };
  service.server.addService({ UpdateCrystalBalance: { ...AddExperience, path } }, { UpdateCrystalBalance });

  for (const asset of ['CRYSTAL', 'EXP']) await ok(app.admin.put(`assets/${asset}`, { paid_out: true, scoped: true }));
  await service.connect(app, { payout_assets: ['EXP'], retry_seconds: [1] });
  await service.connect(app, { payout_assets: ['CRYSTAL'], retry_seconds: [1], method: path });
  return service;
}
