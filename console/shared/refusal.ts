import { t } from './language';
import { parseJson } from './numbers';

const advice: Record<string, string> = {
  INVALID_ARGUMENT: t('Correct this and try again.', '填写有误，请修改后重试。'),
  UNAUTHENTICATED: t('Check the name and password, and sign in again.', '请检查用户名和密码后重新登录。'),
  FORBIDDEN: t('This is not allowed. Ask an owner.', '无权进行此操作，请联系所有者。'),
  NOT_FOUND: t('Not found. Check the id and the app.', '未找到，请检查 ID 和当前应用。'),
  REQUEST_CONFLICT: t('This clashes with an earlier change. Reload and check.', '与已有的更改冲突，请刷新后核对。'),
  TOO_LARGE: t('Too large. Split it into smaller parts.', '内容过大，请拆分后重试。'),
  RATE_LIMITED: t('Too many tries. Wait a moment.', '尝试过于频繁，请稍后再试。'),
  UNAVAILABLE: t('The server did not answer. Check your connection, and try again.', '服务器没有响应，请检查网络后重试。'),
  INSUFFICIENT_BALANCE: t('The balance is too low. Use a smaller amount.', '余额不足，请减少金额。'),
  BALANCE_LIMIT: t('The balance would be too large. Use a smaller amount.', '余额将超出上限，请减少金额。'),
  ASSET_IN_USE: t('The asset has entries. Declare a new one instead.', '该资产已有流水，请另建资产。'),
  USER_FROZEN: t('The account is frozen.', '账号已冻结。'),
  ACCOUNT_CLOSED: t('The account has been closed for good.', '账号已永久注销。'),
  BUDGET_EXHAUSTED: t('The budget for this is used up. Try again once it is raised, or starts anew.', '预算已用完，请在预算调高或重置后再试。'),
  APPROVAL_REQUIRED: t('Sent for approval', '已提交审批'),
  APPROVAL_DECIDED: t('This is no longer waiting. Reload to see how it ended.', '该申请已处理，请刷新查看结果。'),
  GRANT_STATE: t('This file has bad lines, or has been run. Reload and check.', '该文件有错误行或已执行，请刷新后核对。'),
  RAIN_OPENED: t('Too late: the packets have opened. What is not claimed comes back when they expire.', '红包已开抢，无法取消。未领取的部分将在过期后退回。'),
  RED_PACKET_DISABLED: t('Red packets are off. They are turned on in their settings.', '红包功能未启用，需先在红包配置中开启。'),
  DAILY_CLAIM_LIMIT_REACHED: t('You have opened enough for today. Come back tomorrow.', '今日领取次数已用完，请明天再来。'),
  NOT_A_RECIPIENT: t('This packet is for someone else.', '这是别人的专属红包。'),
  LEVEL_TOO_LOW: t('Your level is too low for this packet.', '等级不足，无法领取该红包。'),
  PASSPHRASE_REQUIRED: t('This packet needs its passphrase.', '请输入口令。'),
  PASSPHRASE_WRONG: t('That is not the passphrase.', '口令不正确。'),
  PASSPHRASE_GUESSES_USED: t('Too many wrong guesses for this packet.', '口令输错次数过多，无法再领取该红包。'),
  DAILY_SEND_LIMIT_REACHED: t('No more packets today. Come back tomorrow.', '今日发送次数已用完，请明天再来。'),
  RED_PACKET_AMOUNT_TOO_SMALL: t('Send more coins, or fewer shares.', '请增加金额或减少个数。'),
  RED_PACKET_ALREADY_CLAIMED: t('You have opened this one already.', '你已经抢过这个红包了。'),
  RED_PACKET_EXPIRED: t('This packet has expired.', '红包已过期。'),
  RED_PACKET_NOT_OPEN: t('Not yet. Wait for the countdown.', '还没开抢，请等待倒计时结束。'),
  RED_PACKET_SOLD_OUT: t('Too slow! It is all gone.', '手慢了，红包抢完了。'),
  CODE_INVALID: t('No such code. Check it for typing mistakes.', '礼包码不存在，请检查是否输错。'),
  CODE_USED: t('This code has been used.', '该礼包码已被使用。'),
  CODE_LIMIT_REACHED: t('You have had this gift already.', '你已经领过这个礼包了。'),
  RISK_BLOCKED: t('Too many wrong codes. Try again later.', '输错次数过多，请稍后再试。'),
};

/** `message` says what to do, in the page's language. `detail` has the server's own words. */
export class Refusal extends Error {
  constructor(readonly code: string, readonly detail = '', readonly requestId = '') {
    super(advice[code] ?? t('The server refused this.', '服务器拒绝了此操作，原因如下。'));
  }
}

/** `fetch`, but anything other than a success throws a Refusal. */
export async function fetchOk(url: string, options?: RequestInit) {
  const response = await fetch(url, options).catch(() => undefined);
  if (response?.ok) return response;
  // A proxy's error page is not an envelope.
  if (!response?.headers.get('content-type')?.includes('json')) throw new Refusal('UNAVAILABLE');
  const { code, message, request_id } = parseJson(await response.text()) as Record<string, string>;
  throw new Refusal(code, message, request_id);
}
